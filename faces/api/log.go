package api

import (
	"bufio"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/service"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// frames streams its answer, which can be as large as the log.
func (s *server) frames(w http.ResponseWriter, r *http.Request) error {
	t, err := s.Hub.Target(r.PathValue("id"))
	if err != nil {
		return err
	}
	terms, badFilter := filter.Parse(r.URL.Query().Get("filter"), filter.SessionFields)
	after, badAfter := number(r, "after")
	limit, badLimit := number(r, "limit")
	if err := errors.Join(badFilter, badAfter, badLimit); err != nil {
		return err
	}
	if err := t.Log().Index(r.Context()); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	line := []byte(`{"frames":[`)
	count := 0
	for frame, err := range t.Frames(r.Context(), terms, int64(after)) {
		count++
		if count > 1 {
			line = append(line, ',')
		}
		line = recording.AppendFrame(line, frame)
		abortOn(err)
		_, err = w.Write(line)
		abortOn(err)
		line = line[:0]
		if count == limit {
			break
		}
	}
	_, err = w.Write(append(line, "]}\n"...))
	abortOn(err)
	return nil
}

// abortOn breaks the connection, so that half an answer cannot pass for a whole one.
func abortOn(err error) {
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}

// ExportTrailer is the HTTP trailer of an export, which holds its Exported as JSON.
const ExportTrailer = "Mcpg-Export"

func (s *server) export(w http.ResponseWriter, r *http.Request) error {
	return s.withTarget(r, func(t *service.Target) error { return writeExport(t, w, r) })
}

func writeExport(t *service.Target, w http.ResponseWriter, r *http.Request) error {
	// A file that cannot be read is reported now, as an error, and not later as a broken download.
	if err := t.Log().Index(r.Context()); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": service.ExportName(t.Name(), time.Now())}))
	w.Header().Set("Trailer", ExportTrailer)
	out := bufio.NewWriterSize(w, 64<<10)
	copied, err := t.Export(r.Context(), out)
	abortOn(errors.Join(err, out.Flush()))
	w.Header().Set(ExportTrailer, string(wire.Marshal(summarize(t, copied))))
	return nil
}

// Exported sums up an export, for whoever saves it.
type Exported struct {
	File      string              `json:"file"`
	Frames    int64               `json:"frames"`
	Masked    int                 `json:"masked"` // distinct credentials
	Kinds     string              `json:"kinds"`  // those, in words
	Integrity recording.Integrity `json:"integrity"`
}

func summarize(t *service.Target, copied recording.Copied) Exported {
	return Exported{service.ExportName(t.Name(), time.Now()), copied.Frames, copied.Masked.Total(), copied.Masked.String(), copied.Integrity}
}

func exportSummary(t *service.Target, r *http.Request) (Exported, error) {
	copied, err := t.Export(r.Context(), io.Discard)
	return summarize(t, copied), err
}

// paged answers with the page that ?filter=&offset=&limit=&around= ask for.
func paged[Row any](r *http.Request, page func(service.Query) (service.Page[Row], error)) (service.Page[Row], error) {
	offset, badOffset := number(r, "offset")
	limit, badLimit := number(r, "limit")
	around, badAround := number(r, "around")
	if err := errors.Join(badOffset, badLimit, badAround); err != nil {
		return service.Page[Row]{}, err
	}
	return page(service.Query{Filter: r.URL.Query().Get("filter"), Offset: offset, Limit: limit, Around: around})
}

func wirePage(t *service.Target, r *http.Request) (service.Page[service.Row], error) {
	return paged(r, t.Wire)
}

func logsPage(t *service.Target, r *http.Request) (service.Page[service.Row], error) {
	return paged(r, t.Logs)
}

func historyPage(t *service.Target, r *http.Request) (service.Page[service.Entry], error) {
	return paged(r, t.History)
}

// WholeFrame is what service.Target.Frame returns.
type WholeFrame struct {
	Row   service.Row `json:"row"`
	Frame wire.Frame  `json:"frame"`
}

func wholeFrame(t *service.Target, r *http.Request) (whole WholeFrame, err error) {
	position, err := number(r, "n")
	if err == nil {
		whole.Frame, whole.Row, err = t.Frame(position)
	}
	return whole, err
}

func recall(t *service.Target, r *http.Request) (service.Outcome, error) {
	call, err := number(r, "n")
	if err != nil {
		return service.Outcome{}, err
	}
	return t.Recall(call)
}
