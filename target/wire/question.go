package wire

// The methods by which a server asks its client something.
const (
	Elicitation = "elicitation/create"
	Sampling    = "sampling/createMessage"
	Roots       = "roots/list"
)

// Question is something that the server asks, in either era.
type Question struct {
	Method string `json:"method"`
	Params JSON   `json:"params"`
}
