package session

import (
	"cmp"

	"mcpg/session/schema/shapes"
	"mcpg/target/wire"
)

// warnOfShape tells what would make a real client refuse a result, if the options ask for that.
func (c *conn) warnOfShape(method string, result wire.JSON) {
	if !c.session.options.WarnOfShapes {
		return
	}
	revision := cmp.Or(c.info().ProtocolVersion, wire.LatestLegacy)
	if method == "server/discover" {
		if result.Get("supportedVersions") == "" {
			return // an older server may answer this in any way
		}
		revision = wire.Modern
	}
	subject := "the result of " + method
	if c.session.spec.Entry.Source != "" { // the file may have several servers
		subject += " from " + c.session.spec.Name
	}
	const mostShown = 5
	for i, problem := range shapes.Result(revision, method, result) {
		if i == mostShown {
			c.session.warn("%s has more such faults; the check verb lists them", subject)
			return
		}
		c.session.warn("clients may refuse %s: %s", subject, problem.Message)
	}
}
