package postgres

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/store"
	"mcpg/target/wire"
)

// figureColumns names the column of each figure, in both sessions and cohorts.
var figureColumns = [len(store.Figures{})]string{
	store.Sessions:                 "sessions",
	store.LiveSessions:             "live",
	store.WaitingSessions:          "waiting",
	store.Steps:                    "steps",
	store.ChangingSteps:            "changing",
	store.LeakingSteps:             "leaking",
	store.AlertSteps:               "alerts",
	store.HeldCalls:                "held",
	store.OpenCalls:                "open",
	store.DestructiveCalls:         "destructive",
	store.NotObservedCalls:         "not_observed",
	store.UnmarkedCalls:            "unmarked",
	store.UnmarkedNotObservedCalls: "unmarked_not_observed",
	store.Unauthorized:             "unauthorized",
	store.Forbidden:                "forbidden",
	store.Words:                    "words",
	store.RiskPoints:               "risk",
	store.EvidenceCoverage:         "evidence",
	store.SessionsWithEvidence:     "with_evidence",
	store.CitationCoverage:         "citation",
	store.SessionsWithCitation:     "with_citation",
}

// eachColumn lists a pattern once for each column, whose name takes the place of #.
func eachColumn(pattern string, columns []string) string {
	items := make([]string, len(columns))
	for i, name := range columns {
		items[i] = strings.ReplaceAll(pattern, "#", name)
	}
	return strings.Join(items, ", ")
}

func eachFigure(pattern string) string { return eachColumn(pattern, figureColumns[:]) }

// upsert returns the statement that adds or replaces a row. It takes the key's columns, and then the others.
func upsert(table string, key, others []string) string {
	columns := slices.Concat(key, others)
	places := make([]string, len(columns))
	for i := range places {
		places[i] = fmt.Sprint("$", i+1)
	}
	return fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s) ON CONFLICT (%s) DO UPDATE SET %s`,
		table, strings.Join(columns, ", "), strings.Join(places, ", "), strings.Join(key, ", "), eachColumn("# = excluded.#", others))
}

// These are put together on first use, so that other verbs do not pay for them.
var (
	putSession = sync.OnceValue(func() string {
		columns := strings.Fields("cohort started_ms slowest_ms size priority session run names facets risk_counts")
		return upsert("sessions", []string{"id"}, append(columns, figureColumns[:]...))
	})
	putFacts = sync.OnceValue(func() string { return upsert("facts", []string{"id"}, []string{"facts", "linked"}) })
	putMark  = sync.OnceValue(func() string {
		return upsert("marks", []string{"id", "step"},
			strings.Fields("cohort time_ms board_order duration_ms alert open not_observed approval facets bare_text text mark arguments"))
	})
)

func lower(text string) []byte { return []byte(strings.ToLower(text)) }

// put adds a session to the catalog, or replaces it, and returns its cohort.
func (c *catalogEdit) put(id int64, before, e *store.Entry) (cohort int64) {
	c.touch(id, before, e)
	cohort = c.putCohort(e)
	if before != nil && len(before.Marks) > 0 {
		c.batch.Queue(`UPDATE marks SET cohort = $2 WHERE id = $1 AND (SELECT cohort FROM sessions WHERE id = $1) <> $2`, id, cohort)
	}
	reasons := valueFacets(reasonField, e.Reasons)
	facets := slices.Concat(facetsOf(e.Values, sessionFields...), valueFacets(resourceField, e.Resources), reasons)
	c.subjects = append(c.subjects, slices.Concat(valueFacets(filter.Tool, e.Tools), reasons)...)
	arguments := []any{
		id, cohort, e.StartedMs, e.SlowestMs, e.Stamp.Size, e.Priority(), e.SessionID, []byte(e.RunID),
		lower(e.Names()), byteas(facets), e.Counts().RiskCounts(),
	}
	for _, value := range e.Figures() {
		arguments = append(arguments, value)
	}
	c.batch.Queue(putSession(), arguments...)

	facts := *e.Facts
	facts.Marks = e.Evidence()
	c.batch.Queue(putFacts(), id, []byte(wire.Marshal(facts)), e.Linked)
	return cohort
}

// putCohort returns the id of a session's cohort, which is a hash of all that its sessions share.
func (c *catalogEdit) putCohort(e *store.Entry) int64 {
	facets := slices.Concat(facetsOf(e.Values, cohortFields...), audienceFacets(e.Audience()...))
	slices.Sort(facets)
	traits := e.Traits()
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %#v", facets, traits))
	id := int64(binary.BigEndian.Uint64(sum[:]))
	if !c.cohorts[id] {
		c.cohorts[id] = true
		c.batch.Queue(`INSERT INTO cohorts (id, facets, `+traitColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
			id, byteas(facets), []byte(traits.Agent), []byte(traits.Server), traits.Unnamed, traits.Verdict, traits.Visibility,
			[]byte(traits.Transport), []byte(traits.Address), []byte(traits.Credentials))
	}
	return id
}

const traitColumns = "agent, server, unnamed, verdict, visibility, transport, address, credentials"

func (c *catalogEdit) putMark(id, cohort int64, at store.Marked) {
	m := at.Mark
	bare := store.Marked{Entry: at.Entry, Mark: m.Bare()}
	facets := facetsOf(bare.Values, markFields...)
	if m.Tool != bare.Mark.Tool {
		facets = append(facets, valueFacets(resourceField, at.Values(filter.Tool))...)
	}
	var approval []byte
	if m.Approval != nil {
		approval = []byte(m.Approval.ID)
	}
	c.batch.Queue(putMark(), id, m.Step, cohort, at.TimeMs(), at.BoardOrder(), m.DurationMs,
		store.Alerts.Has(m), store.OpenApprovals.Has(m), store.NotObserved.Has(m), approval, byteas(facets),
		lower(store.MarkText(bare.Mark)), lower(store.MarkText(m)), []byte(wire.Marshal(m)), []byte(m.Arguments))
}
