package redact

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"sync"
)

// digestRounds makes guessing a secret from its digest slow.
const digestRounds = 200_000

var digests sync.Map

// Digest tells apart the values that [Value] shows alike, and may be stored. It is "" where nothing but a login is hidden.
func Digest(name, value string) string {
	value = Logins(value)
	if Value(name, value) == value {
		return ""
	}
	key := [2]string{name, value}
	if digest, known := digests.Load(key); known {
		return digest.(string)
	}
	// A lock has the same bytes wherever it is written, so the salt cannot be random.
	derived, _ := pbkdf2.Key(sha256.New, value, []byte("tfwheel setting "+name), digestRounds, 16)
	digest := hex.EncodeToString(derived)
	digests.Store(key, digest)
	return digest
}
