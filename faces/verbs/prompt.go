package verbs

import (
	"github.com/spf13/cobra"

	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) promptCommand() *cobra.Command {
	return a.invoking(&cobra.Command{
		Use:     "prompt TARGET NAME [KEY=VALUE…]",
		Short:   "Get a prompt",
		Long:    "Fill in a prompt, and print its messages.",
		Example: "  mcpg inspector prompt demo reply_to_customer id=ord_7f3a91c2 tone=formal",
	}, wire.Prompts, service.OpGetPrompt)
}
