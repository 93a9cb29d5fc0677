# Every part of version 1 of the scenario format.
version: 1
target: demo
roots: [.]
tests:
  - name: a refund shows in the order
    steps:
      - call: list_orders
        arguments: {status: shipped}
        within: 10m
        capture:
          order: structuredContent.orders.0.id
          customer: {from: text, match: '"customer":"(\w+)'}
        expect:
          structuredContent.orders: {type: array, length: {min: 1}, contains: {id: "${order}"}}
          structuredContent.orders.*.status: shipped
      - call: refund_order
        arguments: {id: "${order}"}
        answers: {elicit: {confirm: true}, sampling: Yes}
        check: messages
      - read: shop://orders/${order}
        expect:
          text.status: refunded
          text: {matches: '"${customer}\b', not: {contains: "$${order}"}}
      - prompt: reply_to_customer
        arguments: {id: "${order}"}
        expect:
          messages.0.role: {equals: user, sha256: 04f8996da763b7a969b1028ee3007569eaf3a635486ddab211d512c85b9df8fb}
  - name: arguments are typed by the schema
    steps:
      - call: search_products
        arguments: &search {query: "${env:PRODUCT}", max_price: "1000"}
        expect:
          $.structuredContent.products[0].price: {min: 1, max: 1000}
          error: {exists: false}
      - call: search_products
        arguments: {<<: *search, in_stock: false}
        as_written: true
        outcome: [tool_error, protocol_error]
        check: none
  - name: lists and refusals
    steps:
      - list: tools
        expect:
          text: {contains: refund_order}
      - read: shop://nothing
        outcome: refused
        expect:
          error.code: {type: integer}
