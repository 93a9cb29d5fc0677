package verbs

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"mcpg/faces/client"
	"mcpg/session/review/push"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// centreFlags are the flags of every verb that talks to a team's library.
type centreFlags struct{ given push.Settings }

// addToken adds the flags but for --ca-cert, which a verb with a target has already.
func (f *centreFlags) addToken(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.given.Token, "token", "", "your `TOKEN` at the team's library (default $"+push.TokenVariable+", or the one that wrap saved)")
	cmd.Flags().BoolVar(&f.given.AllowHTTP, "allow-http", false, "send that token over plain HTTP, even to another machine")
}

func (f *centreFlags) add(cmd *cobra.Command) {
	f.addToken(cmd)
	cmd.Flags().StringVar(&f.given.CACert, "ca-cert", "", "for the team's library, also trust the PEM certificates in `FILE`")
}

func (f *centreFlags) resolve(address string) (push.Settings, error) {
	given := f.given
	given.URL = address
	given.Token = cmp.Or(given.Token, os.Getenv(push.TokenVariable))
	return push.Resolve(given)
}

func (f *centreFlags) open(address string) (client.Centre, error) {
	settings, err := f.resolve(address)
	if err != nil {
		return client.Centre{}, err
	}
	return client.NewCentre(settings)
}

// refuseWithout fails if a flag was given that has no use without a centre.
func (f *centreFlags) refuseWithout(needed string) error {
	if f.given != (push.Settings{}) {
		return errors.New("--token, --allow-http and --ca-cert are for a team's library, and need " + needed)
	}
	return nil
}

// printSent prints what a centre has answered. Its JSON stays whole, even if the centre is of a later release.
func printSent[Data any](a *app, sent wire.JSON, describe func(screen, Data) string) error {
	var data Data
	if err := json.Unmarshal([]byte(sent), &data); err != nil {
		return fault.New(fault.Protocol, "the library's answer cannot be read: %w", err)
	}
	return a.print(sent, func(out screen) string { return describe(out, data) })
}
