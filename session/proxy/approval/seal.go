package approval

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/base64"
	"encoding/hex"

	"mcpg/target/wire"
)

// An approver's reason may quote a password that only the recorder knows to be
// one. So the reason is encrypted in the review file, and the recorder masks it
// on its way into the recording.

// sealMember is the member of an open approval's note that holds the public key.
const sealMember = "seal_with"

func kem() hpke.KEM { return hpke.DHKEM(ecdh.X25519()) }

// Key opens the reason of one approval. It never leaves the recorder's memory.
type Key struct{ private hpke.PrivateKey }

// NewKey makes a key.
func NewKey() (Key, error) {
	private, err := kem().GenerateKey()
	return Key{private}, err
}

// Public returns the member to add to the approval's first note.
func (k Key) Public() wire.JSON {
	return wire.EmptyObject.With(sealMember, wire.Quote(hex.EncodeToString(k.private.PublicKey().Bytes())))
}

// Open returns an answer with its reason in the clear. The decision stands even if the reason is damaged.
func (k Key) Open(answer Answer) Answer {
	if answer.SealedReason == "" {
		return answer
	}
	sealed, _ := base64.StdEncoding.DecodeString(answer.SealedReason) // if it is damaged, it does not open
	reason, err := hpke.Open(k.private, hpke.HKDFSHA256(), hpke.AES128GCM(), []byte(answer.ID), sealed)
	answer.SealedReason = ""
	answer.Reason = string(reason)
	if err != nil {
		answer.Reason = "(the reason could not be read)"
	}
	return answer
}

// seal returns an answer whose reason only the holder of the key can read.
func seal(answer Answer, publicKey string) (Answer, error) {
	keyBytes, err := hex.DecodeString(publicKey)
	if err != nil {
		return Answer{}, err
	}
	key, err := kem().NewPublicKey(keyBytes)
	if err != nil {
		return Answer{}, err
	}
	sealed, err := hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES128GCM(), []byte(answer.ID), []byte(answer.Reason))
	answer.Reason = ""
	answer.SealedReason = base64.StdEncoding.EncodeToString(sealed)
	return answer, err
}
