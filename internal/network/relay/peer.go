package relay

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
)

// ownUserListener turns away the machine's other users, who could else download with this one's credentials.
// A password would not do: Java sends none through a tunnel, and Bazel prints its proxy's address.
type ownUserListener struct{ net.Listener }

func (l ownUserListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if !isOtherUsers(conn) {
			return conn, nil
		}
		_ = conn.Close()
	}
}

// isOtherUsers looks up the client's socket in Linux's tables. Other systems have none, and let everyone in.
func isOtherUsers(conn net.Conn) bool {
	from := fmt.Sprintf(":%04X", conn.RemoteAddr().(*net.TCPAddr).Port)
	to := fmt.Sprintf(":%04X", conn.LocalAddr().(*net.TCPAddr).Port)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			const local, remote, state, uid, established = 1, 2, 3, 7, "01"
			if f := strings.Fields(line); len(f) > uid && f[state] == established && strings.HasSuffix(f[local], from) && strings.HasSuffix(f[remote], to) {
				return f[uid] != strconv.Itoa(os.Geteuid())
			}
		}
	}
	return false
}
