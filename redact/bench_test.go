package redact

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const smallFrame = `{"jsonrpc":"2.0","id":17,"method":"tools/call","params":{"name":"search_invoices","arguments":` +
	`{"query":"unpaid invoices from last month","customer":"cus_8f3a91","limit":20},"_meta":{"progressToken":17}}}`

func BenchmarkFrame(b *testing.B) {
	const size = 1 << 20
	noise := make([]byte, size*3/4)
	source := rand.New(rand.NewPCG(1, 2))
	for i := range noise {
		noise[i] = byte(source.Uint32())
	}
	result := func(text string) string {
		return `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":` + quoted(text) + `}]}}`
	}
	fill := func(unit string) string { return result(strings.Repeat(unit, size/len(unit))) }
	const prose = "It was a well-known fact, said Jane, that the invoices were never sent before the end of the month. " +
		"Nobody in the office could remember the reason: there had been three managers since then. "
	const code = "// total adds up the open invoices of a customer.\nfunc (s *Store) total(ctx context.Context, id string) (int, error) {\n" +
		"\trows, err := s.db.QueryContext(ctx, \"SELECT amount FROM invoices WHERE customer_id = $1\", id)\n" +
		"\tif err != nil {\n\t\treturn 0, fmt.Errorf(\"listing invoices: %w\", err)\n\t}\n\tkey := cacheKey{id: id, day: time.Now().Day()}\n}\n"
	for _, c := range [][2]string{
		{"small", smallFrame},
		{"credential", result("sent Bearer " + random)},
		{"prose", fill(prose)},
		{"lines", fill(prose + "\n")},
		{"base64", result(base64.StdEncoding.EncodeToString(noise))},
		{"xxxx", fill("x")},
		{"source", fill(code)},
		{"nested", fill(smallFrame)},
	} {
		b.Run(c[0], func(b *testing.B) {
			r := newRedactor(b)
			r.Learn("bearer", random)
			b.SetBytes(int64(len(c[1])))
			b.ReportAllocs()
			for b.Loop() {
				r.Frame(c[1])
			}
		})
	}
}

func BenchmarkStartUp(b *testing.B) {
	environ := []string{"GITHUB_TOKEN=" + githubPAT, "DATABASE_URL=postgres://app:" + random + "@db/app"}
	for i := range 60 {
		environ = append(environ, fmt.Sprintf("SETTING_%d_HOME=/usr/local/share/%d", i, i))
	}
	for b.Loop() {
		newRedactor(b).LearnEnviron(environ)
	}
}
