package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/session/review/store"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func init() { benchmarks["team"] = (*bench).team }

const callsPerSecond = 5

// recorder is what record --push runs, a writer and a sender, in this process and with no client or server.
type recorder struct {
	id, path string
	writer   *recording.Writer
	sender   *push.Sender
	// hurry is what the proxy does while a call is held.
	hurry func() []approval.Answer
	ranks *rand.Zipf
	calls int
}

func (t *team) newRecorder(n int, origin, token string) *recorder {
	dir := must(os.MkdirTemp(t.dir, "recorder-"))
	header := target.NewHeader("depot", target.Description{Command: "depot"})
	header.Agent = fmt.Sprint("agent-", n%40)
	r := &recorder{id: header.ID, path: filepath.Join(dir, "session.jsonl"), ranks: rand.NewZipf(rand.New(rand.NewPCG(1, uint64(n))), 1.1, 2, 50_000)}
	r.sender = push.NewSender(pushClient(origin, token), dir, func(string) {})
	follower := r.sender.Follow()
	r.hurry = follower.Answers
	r.writer = recording.NewWriter(must(recording.Create(r.path)), header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{Grew: follower.Grew})
	r.append(wire.Sent, string(wire.NewRequest(`"list"`, "tools/list", "")))
	r.append(wire.Received, string(wire.NewResult(`"list"`, depotTools)))
	return r
}

func (r *recorder) append(direction wire.Direction, body string) int64 {
	return r.writer.Append(wire.Frame{Time: time.Now(), Direction: direction, Channel: wire.Stdio, Body: body})
}

func (r *recorder) call() int64 {
	r.calls++
	return r.append(wire.Sent, lookupCall(r.calls, fmt.Sprintf(`{"note":%q}`, zipfText(r.ranks, 5))))
}

func (r *recorder) answer() {
	r.append(wire.Received, lookupResult(r.calls, fmt.Sprintf(`{"text":%q}`, zipfText(r.ranks, 20))))
}

// work keeps up the rate of calls until stop is closed, and catches up if it falls behind.
func (r *recorder) work(stop <-chan struct{}) {
	const interval = time.Second / callsPerSecond
	for due := time.Now().Add(rand.N(interval)); ; due = due.Add(interval) {
		select {
		case <-stop:
			return
		case <-time.After(time.Until(due)):
			r.call()
			r.answer()
		}
	}
}

func (r *recorder) close() {
	check(r.writer.Close(nil))
	r.sender.Close()
}

// team has many recorders push through an outage of a replica and one of the database.
func (b *bench) team() {
	t := b.startTeam()
	if t == nil {
		return
	}
	defer func() { b.report("Team: a replica's memory meanwhile", "", "%.0f MiB", t.stop()) }()
	token := must(t.users.Add(access.User{Name: "bot", Role: access.Recorder}))
	recorders := make([]*recorder, b.recorders)
	stop := make(chan struct{})
	var working sync.WaitGroup
	start := time.Now()
	for n := range recorders {
		recorders[n] = t.newRecorder(n, t.balancer.URL, token)
		working.Go(func() { recorders[n].work(stop) })
	}
	const phase = 3 * time.Second
	time.Sleep(phase)
	t.timeOtherReplica(t.newRecorder(0, t.replicas[0].origin, token))

	t.killReplica(0)
	time.Sleep(phase)
	t.restartReplica(0)
	time.Sleep(phase)
	check(t.database.Crash())
	time.Sleep(phase)
	check(t.database.Resume())
	time.Sleep(3 * phase)
	close(stop)
	working.Wait()
	t.compareWithFiles(recorders, token, time.Since(start))
}

// timeOtherReplica has a recorder push to the first replica, and asks the second.
func (t *team) timeOtherReplica(r *recorder) {
	defer r.close()
	shown := func(route, wanted string, meanwhile func()) time.Duration {
		start := time.Now()
		for !strings.Contains(t.replicas[1].ask("GET", route, ""), wanted) {
			meanwhile()
			time.Sleep(20 * time.Millisecond)
		}
		return time.Since(start)
	}
	var steps, held []time.Duration
	// A machine that cannot keep up gives fewer samples, and not a run without end.
	for start := time.Now(); len(steps) < 40 && time.Since(start) < 40*time.Second; {
		// A call comes at any point in the sender's interval.
		time.Sleep(rand.N(400 * time.Millisecond))
		r.call()
		r.answer()
		steps = append(steps, shown("sessions?filter=id:"+r.id, fmt.Sprintf(`"stepCount":%d,`, r.calls), func() {}))

		place := policy.Place{Frame: r.call()}
		asked := approval.Approval{ID: fmt.Sprint("held", r.calls), Place: place, Tool: "lookup", Rule: "ask", Status: approval.Open}
		r.writer.Note(policy.Decision{Action: policy.Approve, Rule: "ask"}.Note(place, time.Now().UnixMilli()))
		r.writer.Note(asked.Note())
		held = append(held, shown("approvals?limit=5", `"`+asked.ID+`"`, func() { r.hurry() }))
		asked.Take(approval.Answer{Approve: true, By: "root", TimeMs: time.Now().UnixMilli()})
		r.writer.Note(asked.Note())
		r.answer()
	}
	load := fmt.Sprintf(" showing on the other replica, beside %d recorders", t.recorders)
	t.report("Team: a step"+load, "1 s at the 95th percentile", "%s; the median of %d is %s", brief(percentile95(steps)), len(steps), brief(median(steps)))
	t.report("Team: a held call"+load, "1 s at the 95th percentile", "%s; the median of %d is %s", brief(percentile95(held)), len(held), brief(median(held)))
}

func percentile95(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*95-1)/100]
}

// compareWithFiles ends the recorders. The centre must then have each file's size and checksum, and
// what it reads from its own copy must have every step, and match the hash in the last line.
func (t *team) compareWithFiles(recorders []*recorder, token string, length time.Duration) {
	for _, r := range recorders {
		check(r.writer.Close(nil))
	}
	ended := time.Now()
	client := pushClient(t.replicas[1].origin, token)
	calls := 0
	for _, r := range recorders {
		calls += r.calls
		for !t.hasWhole(client, r) {
			if time.Since(ended) > 5*time.Minute {
				log.Panicf("the centre's copy of %s differs from the file", r.path)
			}
			time.Sleep(100 * time.Millisecond)
		}
		r.sender.Close()
	}
	t.report(fmt.Sprintf("Team: %d recorders at %d calls a second, with a replica killed and the database crashed", len(recorders), callsPerSecond),
		"no line lost or doubled", "none, of %d calls in %s; all were checked %s after the last", calls, brief(length), brief(time.Since(ended)))
}

func (t *team) hasWhole(client *push.Client, r *recorder) bool {
	file := must(os.Open(r.path))
	var want store.Position
	must(io.Copy(&want, file))
	check(file.Close())
	got, err := client.Position(context.Background(), r.id, "")
	if err != nil || got != want {
		return false
	}
	var list library.Sessions
	check(json.Unmarshal([]byte(t.replicas[1].ask("GET", "sessions?filter=id:"+r.id, "")), &list))
	return list.Total == 1 && list.Sessions[0].StepCount == r.calls && list.Sessions[0].Integrity == recording.Whole
}
