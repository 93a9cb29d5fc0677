package verbs

import (
	"os"

	"github.com/spf13/cobra"

	"mcpg/target"
)

// wrappedFlags are the flags of record that wrap writes into clients' configs.
type wrappedFlags struct {
	server          string
	headerVariables []string
	bearerVariable  string
}

func (f *wrappedFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.server, "server", "", "the server's `NAME`, for the recording's header and file name")
	addRepeatedFlag(set, &f.headerVariables, "header-env", "HTTP: send the header `NAME`, with the value of the variable of that name")
	set.StringVar(&f.bearerVariable, "bearer-env", "", "HTTP: send the token that is in this `VARIABLE`")
	set.StringArray("was", nil, "a note for unwrap, which record ignores")
	hideFlags(cmd, "was")
}

func (f *wrappedFlags) apply(spec target.Spec) target.Spec {
	headers := map[string]string{}
	for _, name := range f.headerVariables {
		if value, ok := os.LookupEnv(name); ok {
			headers[name] = value
		}
	}
	return spec.With(target.Spec{Name: f.server, Headers: headers, Bearer: os.Getenv(f.bearerVariable)})
}
