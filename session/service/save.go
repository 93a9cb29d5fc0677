package service

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode"

	"mcpg/target/log/recording"
)

// Export writes the log as a finished recording. A live server is first asked
// for any list that the log lacks, and a file is first read to its end.
func (t *Target) Export(ctx context.Context, out io.Writer) (recording.Copied, error) {
	t.RoundOut(ctx)
	if err := t.Log().Index(ctx); err != nil {
		return recording.Copied{}, err
	}
	return t.log.Copy(ctx, out)
}

// ExportName returns the file name for a target's export at a moment.
func ExportName(id string, now time.Time) string {
	safe := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, id)
	return "mcpg-inspector-" + safe + "-" + now.Format("20060102-150405") + ".jsonl"
}
