// Package configure finds the questions of a TensorFlow tree's ./configure, answers them,
// and runs it with no terminal.
//
// [Read] gives the [Script]. [Script.Answer] turns [Settings] into the variables that this
// script reads, and [Run] carries it to its end or fails on the first question left open.
package configure

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Script is a tree's ./configure, bash or Python.
type Script struct {
	// Questions are those that it may ask. Many are asked only after a yes to another.
	Questions []Question
	text      string
	// names holds every word of the text.
	names map[string]bool
	// typedInto gives, for an answer that no variable can carry, the name that the script reads it into.
	typedInto map[string]string
}

// Question is one thing that the script asks unless a variable has the answer.
type Question struct {
	Variable string
	// Prompt is the question's text, or its subject where the script computes the text.
	Prompt string
}

var (
	word      = regexp.MustCompile(`\w+`)
	pythonAsk = regexp.MustCompile(`\b(?:get_var|set_build_var|set_action_env_var|get_from_env_or_user_or_default|prompt_loop_or_load_from_env)` +
		`\(\s*environ_cp,\s*(?:var_name=)?['"]([A-Z]\w+)['"](?:,\s*['"]([^'"]+))?`)
	pythonAskPath = regexp.MustCompile(`\bset_cuda_local_path\(\s*environ_cp,\s*['"](\w+)['"],\s*['"](\w+)`)
)

// Read reads ./configure and the scripts to which it hands its questions.
func Read(tree fs.FS) (*Script, error) {
	shell, err := fs.ReadFile(tree, "configure")
	if err != nil {
		return nil, fmt.Errorf("the tree has no ./configure: %w", err)
	}
	s := &Script{text: string(shell), names: map[string]bool{}, typedInto: map[string]string{}}
	if strings.Contains(s.text, "python_config.sh") {
		helper, _ := fs.ReadFile(tree, "util/python/python_config.sh")
		s.text += "\n" + string(helper)
	}
	s.text = strings.ReplaceAll(s.text, "\r\n", "\n")
	s.findShellQuestions()
	if strings.Contains(s.text, "configure.py") {
		python, _ := fs.ReadFile(tree, "configure.py")
		s.text += "\n" + string(python)
	}
	for _, match := range pythonAsk.FindAllStringSubmatch(s.text, -1) {
		s.add(match[1], match[2])
	}
	for _, match := range pythonAskPath.FindAllStringSubmatch(s.text, -1) {
		s.add(match[2], "the local "+match[1]+" path")
	}
	for _, name := range word.FindAllString(s.text, -1) {
		s.names[name] = true
	}
	return s, nil
}

func (s *Script) add(variable, prompt string) {
	if !slices.ContainsFunc(s.Questions, func(q Question) bool { return q.Variable == variable }) {
		s.Questions = append(s.Questions, Question{variable, prompt})
	}
}

// Reads reports whether the script names a variable.
func (s *Script) Reads(variable string) bool {
	return s.asks(variable) || s.names[variable]
}

// Defines reports whether the script may write a Bazel config of this name, as it does "opt".
func (s *Script) Defines(config string) bool {
	// A script that is answered no to a feature leaves it as a config, which it names in the last argument of set_build_var.
	name := regexp.QuoteMeta(config)
	return regexp.MustCompile(`build:` + name + `\b|(?:True|False|_default),\s*'` + name + `'\)`).MatchString(s.text)
}
