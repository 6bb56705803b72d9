package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/text/term"
)

// bashCompletion offers the command's own words, and leaves a flag's value and any other word to the shell's file names.
const bashCompletion = `_tfwheel() {
  local word=${COMP_WORDS[COMP_CWORD]} before="${COMP_WORDS[*]:1:$((COMP_CWORD - 1))} " offered
  case $before in
%s  esac
  case $word in -*) ;; *) offered=${offered%%%%--*} ;; esac
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}
complete -o default -F _tfwheel tfwheel
`

func completionCommand(r *result) *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the script that completes commands and flags", ArgsUsage: "bash|zsh|fish", Flags: flags(),
		Description: "Example: source <(tfwheel completion bash)",
		Action: func(c *cli.Context) (err error) {
			script := fmt.Sprintf(bashCompletion, completionCases("", c.App.Commands, c.App.Flags))
			switch shell := strings.Join(c.Args().Slice(), " "); shell {
			case "bash":
			case "zsh":
				script = "autoload -U +X bashcompinit && bashcompinit\n" + script
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				return usage("Name bash, zsh or fish.", "there is no completion for %q", shell)
			}
			r.fields, r.text = map[string]string{"script": script}, func(out term.Printer) { out.Verbatim(script) }
			return err
		},
	}
}

// completionCases gives the words that may follow the names typed so far, the longest names first.
func completionCases(typed string, commands []*cli.Command, flags []cli.Flag) (cases string) {
	var words []string
	for _, command := range commands {
		if command.Name != "help" {
			words, cases = append(words, command.Name), cases+completionCases(typed+command.Name+" ", command.Subcommands, command.Flags)
		}
	}
	for _, flag := range flags {
		words = append(words, "--"+flag.Names()[0])
	}
	return cases + fmt.Sprintf("    %q*) offered=%q ;;\n", typed, strings.Join(words, " "))
}
