package api

import (
	"bufio"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// ExportTrailer is the HTTP trailer of an export, which holds its service.Exported as JSON.
const ExportTrailer = "Mcpg-Export"

// longestTrailer is below the 4 KiB that Go's HTTP client accepts.
const longestTrailer = 3500

func exportRequestOf(r *http.Request) (service.ExportRequest, error) {
	query := r.URL.Query()
	request := service.ExportRequest{Filter: query.Get("filter")}
	switch query.Get("format") {
	case "", "recording":
	case "steps":
		request.Steps = true
	case "scenario":
		for text := range strings.SplitSeq(query.Get("calls"), ",") {
			call, err := strconv.Atoi(text)
			if err != nil {
				return request, fault.New(fault.Usage, "a scenario needs the numbers of calls, as in calls=3,4")
			}
			request.Calls = append(request.Calls, call)
		}
	default:
		return request, fault.New(fault.Usage, "format is recording, steps or scenario; the export verb makes the others from a recording")
	}
	return request, request.Check()
}

func (s *server) export(w http.ResponseWriter, r *http.Request) error {
	return s.withTarget(r, func(t *service.Target) error { return s.writeExport(t, w, r) })
}

func (s *server) writeExport(t *service.Target, w http.ResponseWriter, r *http.Request) error {
	request, err := exportRequestOf(r)
	if err != nil {
		return err
	}
	// A file that cannot be read is better told of now than by a broken download.
	if err := t.Log().Index(r.Context()); err != nil {
		return err
	}
	write := func(out io.Writer) (service.Exported, error) { return t.Export(r.Context(), request, out) }
	if request.IsScenario() {
		// The same goes for calls that make no test.
		if _, err := write(io.Discard); err != nil {
			return err
		}
	}
	if err := s.noteExport(r); err != nil {
		return err
	}
	sendExport(w, request, t.Name(), write)
	return nil
}

func (s *server) exportRun(w http.ResponseWriter, r *http.Request) error {
	reader, err := s.reader(r)
	if err != nil {
		return err
	}
	run, err := runRow(reader, r)
	if err != nil {
		return err
	}
	request, err := runExportRequestOf(r)
	if err != nil {
		return err
	}
	if err := reader.NoteExport(r.Context(), run.SessionIDs...); err != nil {
		return err
	}
	sendExport(w, request, run.RunID, func(out io.Writer) (service.Exported, error) {
		return reader.ExportRun(r.Context(), run.RunID, request.Filter, out)
	})
	return nil
}

func runExportSummary(reader library.Reader, r *http.Request) (service.Exported, error) {
	if _, err := runRow(reader, r); err != nil {
		return service.Exported{}, err
	}
	request, err := runExportRequestOf(r)
	if err != nil {
		return service.Exported{}, err
	}
	return reader.ExportRun(r.Context(), r.PathValue("agentRun"), request.Filter, io.Discard)
}

func runExportRequestOf(r *http.Request) (service.ExportRequest, error) {
	request, err := exportRequestOf(r)
	if err == nil && !request.Steps {
		return request, fault.New(fault.Usage, "a run is exported with format=steps; a recording is of one session")
	}
	return request, err
}

func sendExport(w http.ResponseWriter, request service.ExportRequest, name string, write func(io.Writer) (service.Exported, error)) {
	switch {
	case request.IsScenario():
		w.Header().Set("Content-Type", "application/yaml")
	case request.Steps:
		w.Header().Set("Content-Type", "application/json")
	default:
		w.Header().Set("Content-Type", "application/x-ndjson")
	}
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": request.FileName(name, time.Now())}))
	w.Header().Set("Trailer", ExportTrailer)
	out := bufio.NewWriterSize(w, 64<<10)
	exported, err := write(out)
	abortOn(errors.Join(err, out.Flush()))
	w.Header().Set(ExportTrailer, trailerOf(exported))
}

// trailerOf lists only as many suspects as fit. Their count stays, and export-summary has them all.
func trailerOf(exported service.Exported) string {
	for {
		text := wire.Marshal(exported)
		if len(text) <= longestTrailer || len(exported.Suspects) == 0 {
			return string(text)
		}
		exported.Suspects = exported.Suspects[:len(exported.Suspects)-1]
	}
}

func exportSummary(t *service.Target, r *http.Request) (service.Exported, error) {
	request, err := exportRequestOf(r)
	if err != nil {
		return service.Exported{}, err
	}
	return t.Export(r.Context(), request, io.Discard)
}

// patternsOf returns the ?pattern= of each value to mask, as an export has listed it.
func patternsOf(r *http.Request) ([]string, error) {
	patterns := r.URL.Query()["pattern"]
	if len(patterns) == 0 {
		return nil, fault.New(fault.Usage, "give the pattern of a value that an export has listed, as ?pattern=")
	}
	return patterns, nil
}

func mask(t *service.Target, r *http.Request) (service.View, error) {
	patterns, err := patternsOf(r)
	if err != nil {
		return service.View{}, err
	}
	err = t.Mask(r.Context(), patterns)
	return t.View(), err
}
