package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpg/session"
	"mcpg/target/wire"
)

// pageFacts is what is known of the ui:// resources that tools name as their pages.
type pageFacts struct {
	links map[string]pageLink // by URI
	// offered has those that were listed or read, and refused what a failed read got.
	offered map[string]bool
	refused map[string]string
}

// pageLink is the first tool that named a page, and where.
type pageLink struct {
	tool  string
	frame *Excerpt
}

func (j *judge) noteLinkToPage(tool wire.JSON) {
	uri := session.AppURI(tool)
	_, known := j.pages.links[uri]
	if uri != "" && !known {
		j.pages.links[strings.Clone(uri)] = pageLink{strings.Clone(tool.Get("name").Str()), excerptOf(j.frame)}
	}
}

func (j *judge) noteListedResource(uri string) {
	if strings.HasPrefix(uri, session.AppScheme) {
		j.pages.offered[strings.Clone(uri)] = true
	}
}

func (j *judge) noteRead(uri string, got reply) {
	if !strings.HasPrefix(uri, session.AppScheme) || got.result.Get("resultType").Str() == "input_required" {
		return
	}
	for range got.result.Get("contents").Elements() {
		j.pages.offered[strings.Clone(uri)] = true
		delete(j.pages.refused, uri)
		return
	}
	what := "no contents"
	if got.failure != "" {
		what = got.String()
	}
	j.pages.refused[strings.Clone(uri)] = what
}

// finishPages judges the links. A server may leave a page out of its list, so that alone proves nothing.
func (j *judge) finishPages() {
	declared := j.declared()
	for _, uri := range slices.Sorted(maps.Keys(j.pages.links)) {
		link := j.pages.links[uri]
		finding := Finding{Outcome: Warn, Frame: link.frame, Detail: fmt.Sprintf("%s: its page is %s, ", link.tool, quote(wire.Quote(uri)))}
		switch {
		case j.pages.refused[uri] != "":
			finding.Detail += "and reading that got " + j.pages.refused[uri]
		case j.pages.offered[uri]:
			continue
		case declared != "" && !declared.Get("resources").Present():
			finding.Detail += "and the server declares no resources"
		default:
			finding.Outcome = Note
			finding.Detail += "which was neither listed nor read, so it may not exist"
		}
		j.ledger.add(toolDescriptions, finding)
	}
}

// probePages reads the first few pages that tools name.
func (p *prober) probePages() {
	const mostPages = 50
	read := map[string]bool{}
	for _, tool := range p.lists[wire.Tools] {
		uri := session.AppURI(tool)
		if uri != "" && !read[uri] && len(read) < mostPages {
			read[uri] = true
			p.ask("page", "resources/read", object("uri", uri))
		}
	}
}
