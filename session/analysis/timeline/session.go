package timeline

import (
	"cmp"

	"mcpg/session/analysis/filter"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// sessionFold is the part of a fold that is about one log.
type sessionFold struct {
	*shared
	index int // in the run
	id    string
	log   *recording.Log

	extent    recording.Extent // how far it has read
	grew      bool             // in this advance
	agent     string
	origin    filter.Origin
	integrity recording.Integrity

	waiting     []stepRef // the steps that have not been handed out
	steps       int       // how many have
	latestStart int64

	judge     *policy.Judge   // of the policy on trial, if there is one
	judged    *policy.Session // this session in that policy's history
	rulings   rulings
	exits     map[string]*exitNote // by connection
	catalog   catalog
	repeats   repeats
	questions map[calls.ID][]calls.ID // the server's requests, by the call of an open step
	open      openSteps
}

func newSessionFold(common *shared, index int, session Session, options Options) *sessionFold {
	fold := &sessionFold{
		shared:    common,
		index:     index,
		id:        session.ID,
		log:       session.Log,
		rulings:   newRulings(),
		exits:     map[string]*exitNote{},
		catalog:   newCatalog(),
		open:      newOpenSteps(),
		repeats:   repeats{counts: map[repeatKey]int{}},
		questions: map[calls.ID][]calls.ID{},
	}
	if options.Policy != nil {
		fold.judge = options.Policy.NewJudge()
		fold.judged = common.earlier.NewSession(session.Log.Header())
	}
	return fold
}

func (f *sessionFold) momentOf(frame int32, micros int64) moment {
	return moment{micros: micros, session: int32(f.index), frame: frame}
}

// takeInNewLines lines up the new steps, and returns the open ones that the new lines are about.
func (f *sessionFold) takeInNewLines() (touched []stepRef, err error) {
	before := f.extent
	f.extent = f.log.Extent()
	f.grew = f.extent != before || !f.extent.Finished
	if !f.grew {
		return nil, nil
	}
	if err := f.readParties(); err != nil {
		return nil, err
	}
	if err := f.readNotes(before); err != nil {
		return nil, err
	}
	if f.judged != nil {
		if err := f.judged.ReadLog(f.log); err != nil {
			return nil, err
		}
	}
	f.sortCalls(before)
	return f.touchedSteps(before), nil
}

func (f *sessionFold) readParties() error {
	agent, server, err := Parties(f.log)
	if err != nil {
		return err
	}
	// A run's figures are kept by the server's name, which a late answer may give.
	if f.summary.merged && f.steps > 0 && server != f.origin.Server {
		return ErrStartAgain
	}
	header := f.log.Header()
	f.agent = agent
	f.origin = filter.Origin{Server: server, Run: cmp.Or(header.Run, f.id), Owner: header.Owner}
	return nil
}

func (f *sessionFold) readNotes(before recording.Extent) error {
	for note, err := range f.log.NotesBetween(before, f.extent) {
		if err != nil {
			return err
		}
		if place, ok := f.rulings.add(note.Text); ok {
			f.open.touch(f.open.byPlace[place])
		}
		exit, conn, ok := recording.ParseExit(note.Text)
		if ok && f.exits[conn] == nil {
			f.exits[conn] = &exitNote{exit: exit, conn: conn, after: note.After}
			f.open.touchAll()
		}
	}
	return nil
}

// sortCalls files the new calls as steps, questions and tool lists.
func (f *sessionFold) sortCalls(before recording.Extent) {
	for id := before.Calls + 1; id <= f.extent.Calls; id++ {
		call := f.log.Call(id)
		if call.Parent != 0 {
			f.open.touch(stepOf(f.log.Call, id))
		}
		switch {
		case call.IsStep():
			f.latestStart = max(f.latestStart, call.StartMicros)
			f.waiting = append(f.waiting, stepRef{session: f, call: id, micros: f.latestStart})
		case call.FromServer && call.Parent != 0 && call.Method != "ping":
			step := stepOf(f.log.Call, id)
			f.questions[step] = append(f.questions[step], id)
		case call.Method == "tools/list":
			f.catalog.unanswered = append(f.catalog.unanswered, id)
		}
	}
	f.collectLists()
}

func (f *sessionFold) finishAdvance() error {
	next := int32(f.extent.Frames) + 1
	if len(f.waiting) > 0 {
		next = f.log.Call(f.waiting[0].call).Request.Frame
	}
	for _, id := range f.open.takeSettled() {
		delete(f.questions, id) // only now, as steps are read on other goroutines
	}
	return f.readListsBefore(next)
}
