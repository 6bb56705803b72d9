package recipe

import (
	"bytes"

	"github.com/pelletier/go-toml/v2"
)

// Command is a shell command that must succeed, and print Expect if that is set.
type Command struct {
	Run    string `toml:"run"`
	Expect string `toml:"expect"`
}

// Args returns the command as it is run.
func (c Command) Args() []string { return []string{"sh", "-c", c.Run} }

// Commands are the recipe's own checks.
type Commands []Command

// UnmarshalTOML adds a string, an inline table, a list of both, or one [[verify.commands]].
func (c *Commands) UnmarshalTOML(raw []byte) error {
	var document struct{ Value any }
	if toml.Unmarshal(append([]byte("value = "), raw...), &document) != nil {
		_ = toml.Unmarshal(append([]byte("[value]\n"), raw...), &document)
	}
	list, isList := document.Value.([]any)
	if !isList {
		list = []any{document.Value}
	}
	for _, item := range list {
		var command Command
		var err error
		if table, isTable := item.(map[string]any); isTable {
			text, _ := toml.Marshal(table)
			err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&command)
		} else {
			command.Run, _ = item.(string)
		}
		if err != nil || command.Run == "" {
			return badValue(raw, `a command is a string, or a table of the strings run and expect`)
		}
		*c = append(*c, command)
	}
	return nil
}
