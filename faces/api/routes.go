package api

import "net/http"

// handler answers a request that has passed the guards.
type handler func(http.ResponseWriter, *http.Request) error

type route struct {
	method, pattern string
	handle          handler
}

// routes is every route that wants the token. docs/api.md describes those under
// /api/v1; those under /api/ui serve this program's own faces, and may change.
func (s *server) routes() []route {
	return []route{
		{"GET", "/api/v1/meta", asJSON(s.meta)},
		{"GET", "/api/v1/ws", s.socket},
		{"GET", "/api/v1/targets", asJSON(s.listTargets)},
		{"POST", "/api/v1/targets", asJSON(s.addTarget)},
		{"GET", "/api/v1/targets/{id}", onTarget(s, view)},
		{"DELETE", "/api/v1/targets/{id}", onTarget(s, s.removeTarget)},
		{"POST", "/api/v1/targets/{id}/connect", onTarget(s, s.connect)},
		{"POST", "/api/v1/targets/{id}/disconnect", onTarget(s, disconnect)},
		{"POST", "/api/v1/targets/{id}/ops/{op}", onTarget(s, runOp)},
		{"GET", "/api/v1/targets/{id}/pending", onTarget(s, listPending)},
		{"POST", "/api/v1/targets/{id}/pending/{n}", onTarget(s, answerPending)},
		{"GET", "/api/v1/targets/{id}/frames", s.frames},
		{"GET", "/api/v1/targets/{id}/steps", s.steps},
		{"GET", "/api/v1/targets/{id}/export", s.export},

		{"POST", "/api/ui/targets", asJSON(s.openTargets)},
		{"POST", "/api/ui/recordings", asJSON(s.uploadRecording)},
		{"POST", "/api/ui/targets/{id}/catalog", onTarget(s, catalog)},
		{"POST", "/api/ui/targets/{id}/compose", onTarget(s, compose)},
		{"POST", "/api/ui/targets/{id}/command/{op}", onTarget(s, command)},
		{"POST", "/api/ui/targets/{id}/start/{op}", onTarget(s, startRun)},
		{"GET", "/api/ui/targets/{id}/runs/{run}", onTarget(s, awaitRun)},
		{"DELETE", "/api/ui/targets/{id}/runs/{run}", onTarget(s, cancelRun)},
		{"GET", "/api/ui/targets/{id}/wire", onTarget(s, wirePage)},
		{"GET", "/api/ui/targets/{id}/wire/{n}", onTarget(s, wholeFrame)},
		{"GET", "/api/ui/targets/{id}/logs", onTarget(s, logsPage)},
		{"GET", "/api/ui/targets/{id}/history", onTarget(s, historyPage)},
		{"GET", "/api/ui/targets/{id}/history/{n}", onTarget(s, exchange)},
		{"POST", "/api/ui/targets/{id}/history/{n}/recall", onTarget(s, recall)},
		{"GET", "/api/ui/targets/{id}/timeline", onTarget(s, stepsPage)},
		{"GET", "/api/ui/targets/{id}/timeline/{n}", onTarget(s, wholeStep)},
		{"GET", "/api/ui/targets/{id}/overview", onTarget(s, overview)},
		{"GET", "/api/ui/targets/{id}/next-marked", onTarget(s, nextMarked)},
		{"POST", "/api/ui/targets/{id}/export-summary", onTarget(s, exportSummary)},
	}
}
