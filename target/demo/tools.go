package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s *shop) addTools() {
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	destructive := &mcp.ToolAnnotations{DestructiveHint: new(true)}
	mcp.AddTool(s.server, &mcp.Tool{
		Name: "search_products", Description: "Search the catalog by name", Annotations: readOnly,
		InputSchema: json.RawMessage(`{"type":"object","required":["query"],"properties":{
			"query":{"type":"string","description":"Part of a product's name, such as grinder"},
			"max_price":{"type":"number","minimum":0,"description":"Leave out anything dearer"},
			"in_stock":{"type":"boolean","default":false,"description":"Only what can ship today"}}}`),
	}, s.searchProducts)
	mcp.AddTool(s.server, &mcp.Tool{
		Name: "list_orders", Description: "List orders, all or by customer and status", Annotations: readOnly,
		InputSchema: json.RawMessage(`{"type":"object","properties":{
			"customer":{"type":"string","description":"Part of a customer's name"},
			"status":{"type":"string","enum":["paid","shipped","backordered","cancelled","refunded"]}}}`),
	}, s.listOrders)
	mcp.AddTool(s.server, &mcp.Tool{
		Name: "count_stock", Description: "Count the warehouse shelf by shelf, reporting progress", Annotations: readOnly,
		InputSchema: json.RawMessage(`{"type":"object","properties":{
			"seconds":{"type":"number","minimum":0,"maximum":600,"default":2,"description":"How long the count takes"}}}`),
	}, s.countStock)
	mcp.AddTool(s.server, &mcp.Tool{
		Name: "cancel_order", Description: "Cancel an order that has not shipped", Annotations: destructive,
	}, s.cancelOrder)
	mcp.AddTool(s.server, &mcp.Tool{
		Name: "refund_order", Description: "Refund an order, after asking you to confirm", Annotations: destructive,
	}, s.refundOrder)
}

func contains(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

type productQuery struct {
	Query    string   `json:"query"`
	MaxPrice *float64 `json:"max_price"`
	InStock  bool     `json:"in_stock"`
}

type productList struct {
	Products []product `json:"products"`
}

func (s *shop) searchProducts(_ context.Context, _ *mcp.CallToolRequest, in productQuery) (*mcp.CallToolResult, productList, error) {
	found := productList{Products: []product{}}
	for _, p := range s.products {
		if contains(p.Name, in.Query) && (in.MaxPrice == nil || p.Price <= *in.MaxPrice) && (!in.InStock || p.InStock > 0) {
			found.Products = append(found.Products, p)
		}
	}
	return nil, found, nil
}

type orderQuery struct {
	Customer string `json:"customer"`
	Status   string `json:"status"`
}

type orderList struct {
	Orders []order `json:"orders"`
}

func (s *shop) listOrders(_ context.Context, _ *mcp.CallToolRequest, in orderQuery) (*mcp.CallToolResult, orderList, error) {
	return nil, orderList{s.ordersWhere(func(o order) bool {
		return contains(o.Customer, in.Customer) && (in.Status == "" || o.Status == in.Status)
	})}, nil
}

type countRequest struct {
	Seconds float64 `json:"seconds"`
}

type stockCount struct {
	Shelves int `json:"shelves"`
	Items   int `json:"items"`
}

func (s *shop) countStock(ctx context.Context, request *mcp.CallToolRequest, in countRequest) (*mcp.CallToolResult, stockCount, error) {
	var count stockCount
	for _, p := range s.products {
		select {
		case <-ctx.Done():
			return nil, count, ctx.Err()
		case <-time.After(time.Duration(in.Seconds*float64(time.Second)) / time.Duration(len(s.products))):
		}
		count.Shelves++
		count.Items += p.InStock
		token := request.Params.GetProgressToken()
		if token != nil {
			if err := request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(count.Shelves), Total: float64(len(s.products)), Message: "Counted: " + p.Name,
			}); err != nil {
				return nil, count, err
			}
		}
	}
	return nil, count, nil
}

type orderRef struct {
	ID string `json:"id" jsonschema:"The order's id, such as ord_7f3a91c2"`
}

func (s *shop) cancelOrder(ctx context.Context, _ *mcp.CallToolRequest, in orderRef) (*mcp.CallToolResult, order, error) {
	found, err := s.order(in.ID)
	if err != nil {
		return nil, found, err
	}
	if found.Status == "shipped" {
		return nil, found, fmt.Errorf("order %s has shipped; refund it instead", found.ID)
	}
	found, err = s.setStatus(ctx, in.ID, "cancelled")
	return nil, found, err
}

const refundForm = `{"type":"object","required":["confirm"],"properties":{
	"confirm":{"type":"boolean","title":"Refund it"},
	"reason":{"type":"string","title":"Reason","enum":["damaged","late","unwanted"],"default":"unwanted"}}}`

// refundOrder asks its question as an input_required round; for clients of the
// older era the SDK turns that into a request.
func (s *shop) refundOrder(ctx context.Context, request *mcp.CallToolRequest, in orderRef) (*mcp.CallToolResult, *order, error) {
	found, err := s.order(in.ID)
	if err != nil {
		return nil, nil, err
	}
	answer, ok := request.Params.InputResponses["confirm"].(*mcp.ElicitResult)
	if !ok {
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"confirm": &mcp.ElicitParams{
			Message:         fmt.Sprintf("Refund %.2f to %s for %s?", found.Total, found.Customer, found.Product),
			RequestedSchema: json.RawMessage(refundForm),
		}}}, nil, nil
	}
	if answer.Action != "accept" || answer.Content["confirm"] != true {
		return nil, nil, errors.New("the refund was not confirmed, so nothing has changed")
	}
	found, err = s.setStatus(ctx, in.ID, "refunded")
	return nil, &found, err
}
