package verbs

import (
	"strings"

	"github.com/spf13/pflag"
)

// repeated is a flag that may be given many times. It stands in for pflag's StringArray, which
// fills a 4 kB buffer for each flag of each verb at every start.
type repeated []string

func addRepeatedFlag(set *pflag.FlagSet, values *[]string, name, usage string) {
	set.Var((*repeated)(values), name, usage)
}

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (r *repeated) String() string { return strings.Join(*r, ",") }

// Type is pflag's name, by which cobra knows to complete the flag more than once.
func (*repeated) Type() string { return "stringArray" }
