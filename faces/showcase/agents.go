package showcase

import "mcpg/session/review/library"

const rules = `
approval_timeout: 24h
rules:
  - {name: keep-machines, tool: cancel_order, arguments: {id: "^ord_e44"}, action: block, reason: Orders for machines are cancelled by a person}
  - {name: confirm, destructive: true, action: approve, reason: It cannot be undone}
  - {name: hurry, rate: {calls: 6, per: 10s}, action: flag, reason: Too many calls in a short time}
`

// agent is a scripted client.
type agent struct {
	name, owner string
	sharing     library.Sharing
	// guarded puts it under the policy.
	guarded bool
	// bearers, if any, make it use HTTP, and are tried in turn.
	bearers []string
	steps   []step
}

// step is a tool call, or with no arguments a read of the URI in tool.
type step struct {
	tool, arguments string
	// verdict is what a person says to the call when it is held. With none it is left waiting.
	verdict *verdict
}

type verdict struct {
	approve    bool
	by, reason string
}

const shopToken = "demo-4f7c1a9e52d8b036"

func agents() []agent {
	poll := step{tool: "list_orders", arguments: `{"status":"backordered"}`}
	return []agent{
		{name: "catalog-assistant", owner: "ana", guarded: true, sharing: library.Sharing{Visibility: library.Public}, steps: []step{
			{tool: "search_products", arguments: `{"query":"grinder","in_stock":true}`},
			{tool: "search_products", arguments: `{"query":"kettle","max_price":80}`},
			{tool: "shop://policies/returns"},
		}},
		{name: "stock-auditor", owner: "ben", bearers: []string{"demo-expired-0b9d27c4e1", shopToken}, steps: []step{
			{tool: "count_stock", arguments: `{"seconds":0.05}`},
			{tool: "search_products", arguments: `{"query":"espresso"}`},
		}},
		{name: "refund-desk", owner: "ana", guarded: true, sharing: library.Sharing{Visibility: library.Shared, SharedWith: []string{"ben", "chloe"}}, steps: []step{
			{tool: "list_orders", arguments: `{"customer":"Harbour"}`},
			{tool: "shop://policies/returns"},
			{tool: "refund_order", arguments: `{"id":"ord_b81d04e6"}`, verdict: &verdict{true, "chloe", "The beans arrived damaged"}},
		}},
		{name: "backlog-cleaner", owner: "ben", guarded: true, steps: []step{
			{tool: "list_orders", arguments: `{}`},
			{tool: "cancel_order", arguments: `{"id":"ord_e4406bd9"}`},
			{tool: "cancel_order", arguments: `{"id":"ord_7f3a91c2"}`, verdict: &verdict{false, "chloe", "That order is paid and ships today"}},
		}},
		{name: "order-poller", owner: "ben", guarded: true, steps: []step{poll, poll, poll, poll, poll, poll}},
		{name: "nightly-sync", owner: "chloe", steps: []step{
			{tool: "list_orders", arguments: `{"customer":"https://sync:c0ffee-Beans-77@erp.example/customers"}`},
			{tool: "cancel_order", arguments: `{"id":"ord_b81d04e6"}`},
			{tool: "cancel_order", arguments: `{"id":"ord_29c5e7a0"}`},
		}},
		{name: "support-agent", owner: "ana", guarded: true, steps: []step{
			{tool: "list_orders", arguments: `{"customer":"Northside"}`},
			{tool: "shop://orders/ord_29c5e7a0"},
			{tool: "cancel_order", arguments: `{"id":"ord_29c5e7a0"}`},
			{tool: "list_orders", arguments: `{"customer":"Northside"}`},
		}},
	}
}
