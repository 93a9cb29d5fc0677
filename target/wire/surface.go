package wire

import "slices"

// Surface is one of the lists that a server can offer.
type Surface struct {
	Name       string // as on the command line
	Method     string
	Field      string // of the result, which holds the items
	Capability string
	Key        string // of an item, which identifies it
}

// The surfaces.
var (
	Tools     = Surface{"tools", "tools/list", "tools", "tools", "name"}
	Resources = Surface{"resources", "resources/list", "resources", "resources", "uri"}
	Templates = Surface{"templates", "resources/templates/list", "resourceTemplates", "resources", "uriTemplate"}
	Prompts   = Surface{"prompts", "prompts/list", "prompts", "prompts", "name"}

	Surfaces = []Surface{Tools, Resources, Templates, Prompts}
)

// SurfaceListedBy returns the surface that a method lists, if it lists one.
func SurfaceListedBy(method string) (Surface, bool) {
	for _, surface := range Surfaces {
		if surface.Method == method {
			return surface, true
		}
	}
	return Surface{}, false
}

// IsListMethod reports whether a method lists a surface.
func IsListMethod(method string) bool {
	_, ok := SurfaceListedBy(method)
	return ok
}

// IsListChange reports whether a notification says that any list has changed.
func IsListChange(method string) bool {
	return slices.ContainsFunc(Surfaces, func(s Surface) bool { return s.ChangedBy(method) })
}

// ChangedBy reports whether a notification says that the list has changed.
func (s Surface) ChangedBy(method string) bool {
	return method == "notifications/"+s.Capability+"/list_changed"
}

// Lacking reports whether an error only says that the server does without the
// list. Templates can be lacking, as they have no capability of their own to leave out.
func (s Surface) Lacking(err error) bool {
	return s == Templates && RPCCode(err) == CodeMethodNotFound
}
