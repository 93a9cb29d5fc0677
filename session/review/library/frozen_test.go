package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/review/store/postgres/postgrestest"
	"mcpg/session/service"
	"mcpg/target/log/recording"
	"mcpg/testdata/testkit"
)

// opensVersion1 restores a database with a run of two sessions, and a third session that was deleted.
func opensVersion1(t *testing.T, cluster *postgrestest.Cluster) {
	const orders, billing, deleted = "3zvoarwy5hzjt5cv", "iirckjjad2ionkvm", "na7w64ufqfuxna7j"
	url := must(cluster.NewDatabase())
	check(postgrestest.Exec(url, string(must(os.ReadFile(filepath.Join(testkit.Root(), "testdata", "frozen", "database-v1.sql"))))))
	c := newReplicas(t, url)
	ctx, r := t.Context(), c.out.As(admin)
	check(c.out.Refresh(ctx))

	expect(t, c.rows(), "[support bot 1 false] [support bot 2 false]")
	expect(t, must(r.Run(ctx, "ticket-7")).Servers, "[orders billing]")
	expect(t, c.search(c.out.As(access.User{Name: "zoë", Role: access.Investigator}), "kettles refund"), store.PushedFile(orders))
	held := must(r.Approvals(ctx, Query{})).Approvals[0]
	expect(t, []any{held.Status, held.DecidedBy, held.Reason}, "[approved chloe As the ticket asks]")
	expect(t, must(c.out.Answers(ctx, billing, "bot"))[0].ID, held.ID)
	expect(t, c.events(store.EventMatch{}), "chloe:view chloe:delete chloe:share chloe:approve chloe:view-held")
	_, err := c.out.Position(ctx, deleted, "bot")
	expect(t, errors.Is(err, store.ErrDeleted), "true")
	check(r.WithTarget(ctx, orders, func(session *service.Target) error {
		var text strings.Builder
		exported, err := session.Export(ctx, service.ExportRequest{}, &text)
		expect(t, []any{exported.Integrity, strings.Contains(text.String(), "q7Zk2mVx9Lp4")}, fmt.Sprint([]any{recording.Whole, false}))
		return err
	}))

	// The catalog must be what this release would make of the recordings. If it is not, a migration has to have them read again.
	restored := catalogOf(t, r)
	check(postgrestest.Exec(url, `UPDATE mcpg.recordings SET version = version + 1, settled = false WHERE NOT deleted`))
	check(c.out.Refresh(ctx))
	expect(t, catalogOf(t, r), restored)

	c.pushWhole(c.record("later", "ana", shop), "ana")
	expect(t, must(r.Summary(ctx, Query{})).SessionCount, "3")
}

func catalogOf(t *testing.T, r Reader) (text string) {
	for _, filter := range append([]string{"", "visibility:shared", "address:python*", "tool:find", "kettle"}, comparedFilters...) {
		text += fmt.Sprint(views(t, r, Query{Filter: filter}))
	}
	return text
}
