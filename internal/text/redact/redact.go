// Package redact keeps passwords and tokens out of logs, locks, reports and bundles.
package redact

import (
	"bytes"
	"io"
	"net/url"
	"regexp"
	"strings"
)

// secretName is how the name of a variable or a header ends whose value is a secret.
const secretName = `(?:token|secret|password|passwd|api[_-]?key|access[_-]?key)`

// loginHeader is a header that holds a login, up to its value.
const loginHeader = `(?:authorization|api-key)[=:] ?(?:basic |bearer |token )?`

// Mask stands for what is hidden.
const Mask = "***"

var (
	isSecret = regexp.MustCompile(`(?i)` + secretName + `$`)
	// userInfo's second form is a password with a slash left unescaped, told from a port by not being a number.
	userInfo = regexp.MustCompile(`(\b[a-zA-Z][a-zA-Z0-9+.-]*://)(?:[^/\s"'\\]+|[^/\s"':@\[]+:\d*[^\d/\s"',;][^\s"'@]*)@`)
	named    = regexp.MustCompile(`(?i)([?&][\w.-]*(?:token|secret|password|signature|credential|key|key_id|sig|auth)=|` + secretName + `=|` + loginHeader + `)[^&\s"'\\]+`)
	header   = regexp.MustCompile(`(?i)(` + loginHeader + `)[^&\s"'\\]+`)
	// quoted is a secret that may have spaces in it, inside the quotes around its whole word or only its value.
	quoted = regexp.MustCompile(`(?i)("-[^"\s]*` + secretName + `=|` + secretName + `=")(?:[^"\\\n]|\\.)+"`)
	// argument is one word of a command, whose secret reaches to its end.
	argument = regexp.MustCompile(`(?i)^((?:-\S*|\w*)` + secretName + `=).+$`)
)

// String hides the credentials in every address and header that text holds.
func String(text string) string {
	if strings.Contains(text, "@") {
		text = userInfo.ReplaceAllString(text, "${1}"+Mask+"@")
	}
	if strings.Contains(text, `"`) {
		text = quoted.ReplaceAllString(text, "${1}"+Mask+`"`)
	}
	return named.ReplaceAllString(text, "${1}"+Mask)
}

// Logins hides only what gives access to a server, and so cannot shape a build: an address's user and password, and a header's.
func Logins(text string) string {
	return header.ReplaceAllString(userInfo.ReplaceAllString(text, "${1}"+Mask+"@"), "${1}"+Mask)
}

// Value is String for a command's argument, or for the value of a named variable or setting, which may be a secret as a whole.
func Value(name, value string) string {
	if value != "" && isSecret.MatchString(name) {
		return Mask
	}
	return String(argument.ReplaceAllString(value, "${1}"+Mask))
}

// URL returns address without its credentials, in a form that can be stored and used again.
func URL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return String(address)
	}
	if parsed.User != nil && parsed.Scheme != "ssh" {
		parsed.User = nil
		address = parsed.String()
	}
	return named.ReplaceAllString(address, "${1}"+Mask)
}

// Lines is a writer that hands on whole lines, with their credentials hidden.
type Lines struct {
	Each    func(line string)
	pending []byte
}

var _ io.WriteCloser = (*Lines)(nil)

func (l *Lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		l.pending = append(l.pending, piece...)
		if piece[len(piece)-1] == '\n' {
			l.flush()
		}
	}
	return len(p), nil
}

// Close hands on an unfinished last line.
func (l *Lines) Close() error {
	if len(l.pending) > 0 {
		l.flush()
	}
	return nil
}

func (l *Lines) flush() {
	l.Each(String(strings.TrimRight(string(l.pending), "\r\n")))
	l.pending = l.pending[:0]
}
