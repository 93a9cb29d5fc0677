package wire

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

// ChangedBy reports whether a notification says that the list has changed.
func (s Surface) ChangedBy(method string) bool {
	return method == "notifications/"+s.Capability+"/list_changed"
}

// Lacking reports whether an error only says that the server does without the
// list. Templates can be lacking, as they have no capability of their own to leave out.
func (s Surface) Lacking(err error) bool {
	return s == Templates && RPCCode(err) == CodeMethodNotFound
}
