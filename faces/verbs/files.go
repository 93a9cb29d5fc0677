package verbs

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// saveFlag is --save, on the verbs whose results can hold binary content.
type saveFlag struct {
	cmd *cobra.Command
	dir string
}

func addSaveFlag(cmd *cobra.Command) *saveFlag {
	f := &saveFlag{cmd: cmd}
	cmd.Flags().StringVar(&f.dir, "save", "", "write the result's images, audio and blobs as new files in `DIR`")
	return f
}

// prepare makes the folder, so that a bad path is found before the call is made.
func (f *saveFlag) prepare() error {
	switch {
	case f.dir != "":
		return service.MakeSaveFolder(f.dir)
	case f.cmd.Flags().Changed("save"):
		return errors.New("--save is empty; give it a folder")
	}
	return nil
}

func addArgsFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("args", "", "the arguments as `JSON`, @FILE or @- for stdin; KEY=VALUE goes on top")
}

// readArguments reads the value of --args, and the files that the words after the tool's name refer to.
func (a *app) readArguments(cmd *cobra.Command, argsFlag string, words []string) (wire.JSON, schema.Files, error) {
	arguments, err := a.objectFlag("--args", argsFlag)
	if err != nil {
		return "", nil, err
	}
	stdinTaken := argsFlag == "@-" || cmd.Flag("elicit-stub").Value.String() == "@-"
	files, err := a.readArgumentFiles(words, stdinTaken)
	return arguments, files, err
}

// readArgumentFiles reads the files that KEY@FILE and KEY:=@FILE name. The path "-" is stdin.
func (a *app) readArgumentFiles(words []string, stdinTaken bool) (schema.Files, error) {
	files := schema.Files{}
	for _, word := range words {
		path, namesFile := schema.FileNamedBy(word)
		_, alreadyRead := files[path]
		if !namesFile || alreadyRead {
			continue
		}
		if path == "-" && stdinTaken {
			return nil, fmt.Errorf("%s and a flag both read stdin; put one of them in a file", word)
		}
		content, err := a.readBytes(path)
		if err != nil {
			return nil, err
		}
		files[path] = content
	}
	return files, nil
}

func (a *app) readBytes(path string) (string, error) {
	if path == "-" {
		return textfile.ReadRaw("stdin", a.In)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, fault.Cause(err))
	}
	defer func() { _ = file.Close() }() // it was only read
	return textfile.ReadRaw(path, file)
}
