package wrap

import "mcpg/target/config"

// Config is a client's config file on this machine.
type Config struct {
	Client  string       `json:"client"`
	Title   string       `json:"-"`
	Scope   config.Scope `json:"scope"`
	File    string       `json:"file"`
	Servers []Server     `json:"servers"`
	// Error says why the file could not be read.
	Error string `json:"error,omitempty"`
}

// Server is an entry of a config file.
type Server struct {
	Name string `json:"name"`
	// Wrapped says that a recorder stands in front of it, whether wrap or a person put it there.
	Wrapped  bool   `json:"wrapped"`
	Library  string `json:"library,omitempty"`
	Policy   string `json:"policy,omitempty"`
	Push     string `json:"push,omitempty"`
	Remote   bool   `json:"remote,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	// Problem says why a wrapped entry cannot start.
	Problem string `json:"problem,omitempty"`
}

// Configs returns the config files of this user and the current folder.
func Configs() []Config {
	configs := []Config{}
	for _, found := range config.Find() {
		c := Config{Client: found.Client.ID, Title: found.Client.Title, Scope: found.Scope, File: found.Path, Servers: []Server{}}
		file, err := config.Open(found.Path)
		if err != nil {
			c.Error = newRedactor().Text(err.Error())
			configs = append(configs, c)
			continue
		}
		for _, entry := range file.Entries {
			c.Servers = append(c.Servers, describe(entry))
		}
		configs = append(configs, c)
	}
	return configs
}

func describe(entry config.Entry) Server {
	server := Server{Name: entry.Name, Remote: entry.IsRemote(), Disabled: entry.OffSwitch() != ""}
	command := commandOf(entry)
	if entry.IsRemote() || !command.isRecorder() {
		return server
	}
	server.Wrapped = true
	server.Library = command.value(libraryFlag)
	server.Policy = command.value(policyFlag)
	server.Push = command.value(pushFlag)
	_, server.Remote = command.was(entry.Keys.Command)
	if isMissingProgram(entry) {
		server.Problem = command[0] + " is missing"
	}
	return server
}
