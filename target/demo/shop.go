package demo

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type product struct {
	SKU     string  `json:"sku"`
	Name    string  `json:"name"`
	Price   float64 `json:"price"`
	InStock int     `json:"in_stock"`
}

type order struct {
	ID       string  `json:"id"`
	Customer string  `json:"customer"`
	Product  string  `json:"product"`
	Total    float64 `json:"total"`
	Status   string  `json:"status"`
}

type shop struct {
	server   *mcp.Server
	products []product

	mu     sync.Mutex
	orders []order
}

func newShop() *shop {
	return &shop{
		products: []product{
			{"GRD-210", "Hand grinder", 79, 14},
			{"GRD-540", "Electric burr grinder", 189.5, 3},
			{"KTL-100", "Gooseneck kettle", 64.9, 22},
			{"ESP-900", "Lever espresso machine", 1240, 0},
			{"BNS-250", "Espresso beans, 250 g", 11.5, 120},
		},
		orders: []order{
			{"ord_7f3a91c2", "Harbour Café", "Electric burr grinder", 189.5, "paid"},
			{"ord_b81d04e6", "Harbour Café", "Espresso beans, 250 g", 138, "shipped"},
			{"ord_29c5e7a0", "Northside Bakery", "Gooseneck kettle", 64.9, "paid"},
			{"ord_e4406bd9", "Corner Books", "Lever espresso machine", 1240, "backordered"},
		},
	}
}

func (s *shop) ordersWhere(wanted func(order) bool) []order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.orders), func(o order) bool { return !wanted(o) })
}

func (s *shop) order(id string) (order, error) {
	found := s.ordersWhere(func(o order) bool { return o.ID == id })
	if len(found) == 0 {
		return order{}, fmt.Errorf("there is no order %q", id)
	}
	return found[0], nil
}

// setStatus changes an order, and tells those who subscribed to it.
func (s *shop) setStatus(ctx context.Context, id, status string) (order, error) {
	s.mu.Lock()
	at := slices.IndexFunc(s.orders, func(o order) bool { return o.ID == id })
	if at >= 0 {
		s.orders[at].Status = status
	}
	s.mu.Unlock()
	changed, err := s.order(id)
	if err != nil {
		return order{}, err
	}
	return changed, s.server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: orderPrefix + id})
}
