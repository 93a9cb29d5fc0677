package verbs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcpg/session/proxy"
	"mcpg/session/review/push"
	"mcpg/target/log/recording"
)

// pushFlags are the flags with which record sends its lines on.
type pushFlags struct {
	centreFlags
	address string
}

func (f *pushFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "push", "", "also send each line to the team's library at `URL`, which alone answers held calls")
	f.addToken(cmd)
}

// startPushing returns the sender for a proxy with these options. It has to be closed after the proxy.
func (f *recordFlags) startPushing(options proxy.Options) (*push.Sender, error) {
	f.push.given.CACert = f.caCert
	settings, err := f.push.resolve(f.push.address)
	if errors.Is(err, push.ErrNoToken) && options.Server != "" {
		// A wrapped server must start all the same. Its lines are left over for a recorder that has the token.
		options.OnNotice("no token is saved for " + settings.URL + "; run wrap --push again, with --token")
		err = nil
	}
	if err != nil {
		return nil, err
	}
	folder := options.Library
	if options.Output != "" {
		folder = filepath.Dir(recording.FollowLink(options.Output))
		info, err := os.Stat(options.Output)
		if err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("--push sends from the recording, so %s must be a regular file", options.Output)
		}
	}
	// Redaction masks the credentials in this process's environment. The server does not inherit this one.
	if err := os.Setenv(push.TokenVariable, settings.Token); err != nil {
		return nil, err
	}
	client, err := push.NewClient(settings)
	if err != nil {
		return nil, err
	}
	return push.NewSender(client, folder, options.OnNotice), nil
}
