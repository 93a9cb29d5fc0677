package api

import (
	"net/http"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/service"
)

// handler answers a request that has passed the guards.
type handler func(http.ResponseWriter, *http.Request) error

type route struct {
	method, pattern string
	// role is the least that may use it. Without one, nobody may.
	role   access.Role
	handle handler
}

// routes is every route that wants a token, with its role. docs/api.md describes those under
// /api/v1; those under /api/ui serve this program's own faces, and may change.
func (s *server) routes() []route {
	const viewer, investigator, approver, admin = access.Viewer, access.Investigator, access.Approver, access.Admin
	return []route{
		{"GET", "/api/v1/meta", viewer, asJSON(s.meta)},
		{"GET", "/api/v1/ws", viewer, s.socket},
		{"GET", "/api/v1/targets", admin, asJSON(s.listTargets)},
		{"POST", "/api/v1/targets", admin, asJSON(s.addTarget)},
		{"GET", "/api/v1/targets/{id}", admin, onTarget(s, view)},
		{"DELETE", "/api/v1/targets/{id}", admin, onTarget(s, s.removeTarget)},
		{"POST", "/api/v1/targets/{id}/connect", admin, onTarget(s, s.connect)},
		{"POST", "/api/v1/targets/{id}/disconnect", admin, onTarget(s, disconnect)},
		{"POST", "/api/v1/targets/{id}/ops/{op}", admin, onTarget(s, runOp)},
		{"GET", "/api/v1/targets/{id}/pending", admin, onTarget(s, listPending)},
		{"POST", "/api/v1/targets/{id}/pending/{n}", admin, onTarget(s, answering((*service.Target).Answer))},
		{"GET", "/api/v1/targets/{id}/roots", admin, onTarget(s, listRoots)},
		{"PUT", "/api/v1/targets/{id}/roots", admin, onTarget(s, changeRoots)},
		{"GET", "/api/v1/targets/{id}/frames", admin, s.frames},
		{"GET", "/api/v1/targets/{id}/steps", admin, s.steps},
		{"GET", "/api/v1/targets/{id}/export", admin, s.export},
		{"POST", "/api/v1/targets/{id}/export-summary", admin, onTarget(s, exportSummary)},
		{"POST", "/api/v1/targets/{id}/mask", admin, onTarget(s, mask)},

		{"GET", "/api/v1/review/summary", viewer, listing(s, library.Reader.Summary)},
		{"GET", "/api/v1/review/sessions", viewer, listing(s, library.Reader.Sessions)},
		{"GET", "/api/v1/review/sessions/{session}", viewer, onLibrary(s, sessionRow)},
		{"GET", "/api/v1/review/sessions/{session}/steps", viewer, s.librarySteps("session", library.Reader.Steps)},
		{"GET", "/api/v1/review/sessions/{session}/export", investigator, s.export},
		{"POST", "/api/v1/review/sessions/{session}/export-summary", investigator, onTarget(s, exportSummary)},
		{"POST", "/api/v1/review/sessions/{session}/mask", investigator, onLibrary(s, maskSession)},
		{"PUT", "/api/v1/review/sessions/{session}/share", admin, onLibrary(s, share)},
		{"DELETE", "/api/v1/review/sessions/{session}", admin, onLibrary(s, deleteSession)},
		{"GET", "/api/v1/review/audit", admin, onLibrary(s, audit)},
		{"GET", "/api/v1/review/runs", viewer, listing(s, library.Reader.Runs)},
		{"GET", "/api/v1/review/runs/{agentRun}", viewer, onLibrary(s, runRow)},
		{"GET", "/api/v1/review/runs/{agentRun}/steps", viewer, s.librarySteps("agentRun", library.Reader.RunSteps)},
		{"GET", "/api/v1/review/runs/{agentRun}/export", investigator, s.exportRun},
		{"GET", "/api/v1/review/approvals", viewer, listing(s, library.Reader.Approvals)},
		{"POST", "/api/v1/review/approvals/{id}", approver, onLibrary(s, decide)},
		{"GET", "/api/v1/review/priorities", viewer, listing(s, library.Reader.Priorities)},
		{"GET", "/api/v1/review/alerts", viewer, listing(s, library.Reader.Alerts)},
		{"GET", "/api/v1/review/shares", viewer, listing(s, library.Reader.Shares)},
		{"GET", "/api/v1/review/auth-posture", viewer, listing(s, library.Reader.Posture)},
		{"GET", "/api/v1/review/sample", viewer, listing(s, library.Reader.Sample)},
		{"POST", "/api/v1/review/recollect", investigator, onLibrary(s, recollect)},

		{"POST", "/api/ui/targets", admin, asJSON(s.openTargets)},
		{"POST", "/api/ui/recordings", admin, asJSON(s.uploadRecording)},
		{"GET", "/api/ui/configs", admin, asJSON(foundServers)},
		{"POST", "/api/ui/file-name", investigator, asJSON(fileName)},
		{"GET", "/api/ui/targets/{id}", admin, onTarget(s, view)},
		{"PUT", "/api/ui/targets/{id}", admin, onTarget(s, s.editTarget)},
		{"POST", "/api/ui/targets/{id}/catalog", admin, onTarget(s, catalog)},
		{"GET", "/api/ui/targets/{id}/catalog/search", admin, onTarget(s, searchCatalog)},
		{"POST", "/api/ui/targets/{id}/compose", admin, onTarget(s, compose)},
		{"POST", "/api/ui/targets/{id}/command/{op}", admin, onTarget(s, command)},
		{"POST", "/api/ui/targets/{id}/ops/{op}", admin, onTarget(s, runOp)},
		{"POST", "/api/ui/targets/{id}/pending/{n}", admin, onTarget(s, answering((*service.Target).Choose))},
		{"POST", "/api/ui/targets/{id}/start/{op}", admin, onTarget(s, startRun)},
		{"POST", "/api/ui/targets/{id}/resend", admin, onTarget(s, resend)},
		{"POST", "/api/ui/targets/{id}/app", admin, onTarget(s, readApp)},
		{"POST", "/api/ui/targets/{id}/app/request", admin, onTarget(s, answerApp)},
		{"GET", "/api/ui/targets/{id}/runs/{run}", admin, onTarget(s, awaitRun)},
		{"DELETE", "/api/ui/targets/{id}/runs/{run}", admin, onTarget(s, cancelRun)},
		{"GET", "/api/ui/targets/{id}/wire", admin, onTarget(s, wirePage)},
		{"GET", "/api/ui/targets/{id}/wire/{n}", admin, onTarget(s, wholeFrame)},
		{"GET", "/api/ui/targets/{id}/logs", admin, onTarget(s, logsPage)},
		{"GET", "/api/ui/targets/{id}/history", admin, onTarget(s, historyPage)},
		{"GET", "/api/ui/targets/{id}/history/{n}", admin, onTarget(s, recall)},
		{"GET", "/api/ui/targets/{id}/timeline", admin, onTimeline(s, stepsPage)},
		{"GET", "/api/ui/targets/{id}/timeline/{n}", admin, onTimeline(s, wholeStep)},
		{"GET", "/api/ui/targets/{id}/overview", admin, onTimeline(s, overview)},
		{"GET", "/api/ui/targets/{id}/next-marked", admin, onTimeline(s, nextMarked)},
		{"POST", "/api/ui/targets/{id}/export-summary", admin, onTarget(s, exportSummary)},
		{"POST", "/api/ui/scenario", admin, asJSON(readScenario)},
		{"POST", "/api/ui/targets/{id}/scenario", admin, s.runScenario},
		{"POST", "/api/ui/targets/{id}/diagnose", admin, onTarget(s, diagnose)},
		{"GET", "/api/ui/targets/{id}/diagnosis", admin, onTarget(s, lastDiagnosis)},
		{"POST", "/api/ui/targets/{id}/sign-in", admin, onTarget(s, startSignIn)},
		{"DELETE", "/api/ui/targets/{id}/sign-in", admin, onTarget(s, cancelSignIn)},
		{"POST", "/api/ui/targets/{id}/sign-in/paste", admin, onTarget(s, pasteSignIn)},

		{"GET", "/api/ui/users", admin, asJSON(s.users)},
		// A library's session is a replay, which starts nothing and dials nothing.
		{"GET", "/api/ui/review/sessions/{session}", investigator, onTarget(s, view)},
		{"POST", "/api/ui/review/sessions/{session}/catalog", investigator, onTarget(s, catalog)},
		{"GET", "/api/ui/review/sessions/{session}/catalog/search", investigator, onTarget(s, searchCatalog)},
		{"POST", "/api/ui/review/sessions/{session}/compose", investigator, onTarget(s, compose)},
		{"POST", "/api/ui/review/sessions/{session}/command/{op}", investigator, onTarget(s, command)},
		{"POST", "/api/ui/review/sessions/{session}/ops/{op}", investigator, onTarget(s, runOp)},
		{"POST", "/api/ui/review/sessions/{session}/start/{op}", investigator, onLibrary(s, startReplay)},
		{"POST", "/api/ui/review/sessions/{session}/resend", investigator, onTarget(s, resend)},
		{"GET", "/api/ui/review/sessions/{session}/runs/{run}", investigator, onLibrary(s, awaitReplay)},
		{"POST", "/api/ui/review/sessions/{session}/app", investigator, onTarget(s, readApp)},
		{"POST", "/api/ui/review/sessions/{session}/app/request", investigator, onTarget(s, answerApp)},
		{"DELETE", "/api/ui/review/sessions/{session}/runs/{run}", investigator, onTarget(s, cancelRun)},
		{"GET", "/api/ui/review/sessions/{session}/wire", investigator, onTarget(s, wirePage)},
		{"GET", "/api/ui/review/sessions/{session}/wire/{n}", investigator, onTarget(s, wholeFrame)},
		{"GET", "/api/ui/review/sessions/{session}/logs", investigator, onTarget(s, logsPage)},
		{"GET", "/api/ui/review/sessions/{session}/history", investigator, onTarget(s, historyPage)},
		{"GET", "/api/ui/review/sessions/{session}/history/{n}", investigator, onTarget(s, recall)},
		{"GET", "/api/ui/review/sessions/{session}/timeline", investigator, onTimeline(s, stepsPage)},
		{"GET", "/api/ui/review/sessions/{session}/timeline/{n}", investigator, onTimeline(s, wholeStep)},
		{"GET", "/api/ui/review/sessions/{session}/overview", investigator, onTimeline(s, overview)},
		{"GET", "/api/ui/review/sessions/{session}/next-marked", investigator, onTimeline(s, nextMarked)},
		{"POST", "/api/ui/review/sessions/{session}/export-summary", investigator, onTarget(s, exportSummary)},
		{"POST", "/api/ui/review/sessions/{session}/diagnose", investigator, onTarget(s, diagnose)},
		{"GET", "/api/ui/review/sessions/{session}/diagnosis", investigator, onTarget(s, lastDiagnosis)},
		{"GET", "/api/ui/review/runs/{agentRun}/timeline", investigator, onTimeline(s, stepsPage)},
		{"GET", "/api/ui/review/runs/{agentRun}/timeline/{n}", investigator, onTimeline(s, wholeStep)},
		{"GET", "/api/ui/review/runs/{agentRun}/overview", investigator, onTimeline(s, overview)},
		{"GET", "/api/ui/review/runs/{agentRun}/next-marked", investigator, onTimeline(s, nextMarked)},
		{"POST", "/api/ui/review/runs/{agentRun}/export-summary", investigator, onLibrary(s, runExportSummary)},
	}
}
