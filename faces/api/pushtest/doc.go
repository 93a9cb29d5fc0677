// Package pushtest tests pushing from end to end: a real proxy and sender, over HTTP, to the routes and a store.
package pushtest
