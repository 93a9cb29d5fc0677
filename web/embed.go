// Package web holds the page. Its bundle is committed, so that building needs only Go.
package web

import "embed"

// Files has the built page in its dist folder.
//
//go:embed dist
var Files embed.FS
