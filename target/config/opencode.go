package config

import "path/filepath"

// opencodeVariable reads {env:NAME} and {file:PATH}. A relative path starts from the config's folder.
func opencodeVariable(r *reader, text string) (string, int, error) {
	name, length := cutReference(text, "{env:")
	if length > 0 {
		return r.envOrEmpty(name), length, nil
	}
	path, length := cutReference(text, "{file:")
	if length == 0 {
		return "", 0, nil
	}
	value, err := fileText(resolvePath(path, filepath.Dir(r.path)))
	return value, length, err
}
