// Package store says what a library asks of the place that holds it. The folder
// and postgres packages are such places, and both pass one contract test.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrUnavailable means that the store cannot be reached at the moment. The same request may work later.
var ErrUnavailable = errors.New("the library's database does not answer")

// Keys holds small values until a given time, for every process that shares the store.
type Keys interface {
	// Claim sets a key unless it has a value. Of those who try together, one is told that it did.
	Claim(ctx context.Context, key string, value []byte, until time.Time) (bool, error)
	Set(ctx context.Context, key string, value []byte, until time.Time) error
	// Get returns nil for a key that has no value.
	Get(ctx context.Context, key string) ([]byte, error)
	Unset(ctx context.Context, key string) error
}
