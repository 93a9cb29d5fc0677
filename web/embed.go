// Package web holds the page. Its bundle is committed, so that building needs only Go.
package web

import "embed"

// Files has the built page in its dist folder.
//
//go:embed dist
var Files embed.FS

// Tokens is the style sheet of the page's colours and fonts, which an HTML export shares.
//
//go:embed src/styles/tokens.css
var Tokens string

// Sandbox is the script of the frame that holds an MCP App.
//
//go:embed dist/sandbox.js
var Sandbox string
