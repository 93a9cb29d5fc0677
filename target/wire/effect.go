package wire

// Effect is what a tool says that it does to the world.
type Effect string

// The effects. A tool that says nothing may destroy, by the protocol's defaults.
const (
	ReadOnly    Effect = "read-only"
	Additive    Effect = "additive"
	Destructive Effect = "destructive"
	Unstated    Effect = ""
)

// EffectOf reads a tool's annotations.
func EffectOf(tool JSON) Effect {
	readOnly := tool.Get("annotations", "readOnlyHint")
	destructive := tool.Get("annotations", "destructiveHint")
	switch {
	case readOnly.Bool():
		return ReadOnly
	case destructive == "false":
		return Additive
	case destructive.Bool(), readOnly == "false":
		return Destructive
	}
	return Unstated
}
