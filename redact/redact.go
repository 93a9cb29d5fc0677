// Package redact masks credentials in MCP traffic and leaves every other byte alone.
package redact
