// Package cursor writes the opaque tokens that callers hand back: a list's
// cursor and its asOf.
//
// A token is bound to its owner, so one that is damaged or belongs to another
// user or list is refused. It is not signed: queries take the tenant and the
// user from the principal, so a forged one can only move the forger's own page.
package cursor

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/contract"
)

const maxBytes = 64 << 10

// Encode returns a token for position, which must be plain data.
func Encode(owner string, position any) string {
	body, _ := json.Marshal(position) // cannot fail for values that came from the database
	return base64.RawURLEncoding.EncodeToString(append(checksum(owner, body), body...))
}

// Decode reads a token into position. An empty token leaves position alone.
func Decode(owner, field, token string, position any) error {
	if token == "" {
		return nil
	}
	if len(token) <= maxBytes {
		raw, err := base64.RawURLEncoding.DecodeString(token)
		if err == nil && len(raw) > crc32.Size {
			sum, body := raw[:crc32.Size], raw[crc32.Size:]
			// A NUL would abort the caller's transaction.
			hasNUL := bytes.Contains(bytes.ReplaceAll(body, []byte(`\\`), nil), []byte(`\u0000`))
			if bytes.Equal(sum, checksum(owner, body)) && !hasNUL && json.Unmarshal(body, position) == nil {
				return nil
			}
		}
	}
	return contract.Errorf(contract.CodeInvalidField, field, "did not come from this list")
}

func checksum(owner string, body []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE([]byte(owner)), crc32.IEEETable, body))
}
