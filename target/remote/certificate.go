package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"mcpg/target/base/textfile"
)

// loadRoots returns the system's root certificates with those in a PEM file.
// Without a file it returns nil, which crypto/tls takes for the system's.
func loadRoots(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	certificates, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("cannot load the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM([]byte(certificates)) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return roots, nil
}

// loadClientCertificate reads a certificate and its key, which is in the same
// file if keyPath is empty. It returns nil if certPath is empty.
func loadClientCertificate(certPath, keyPath string) (*tls.Certificate, error) {
	if certPath == "" {
		return nil, nil
	}
	keyPath = cmp.Or(keyPath, certPath)
	certText, err := textfile.Read(certPath)
	if err != nil {
		return nil, err
	}
	keyText := certText // a pipe can be read only once
	if keyPath != certPath {
		keyText, err = textfile.Read(keyPath)
		if err != nil {
			return nil, err
		}
	}
	if findBlock(certText, "CERTIFICATE") == nil {
		return nil, fmt.Errorf("%s holds no PEM certificate; a .p12 or .pfx file is converted with: openssl pkcs12 -in FILE -nodes -out client.pem", certPath)
	}
	key := findBlock(keyText, "PRIVATE KEY")
	if key == nil {
		return nil, fmt.Errorf("%s holds no PEM private key; name the file that does with --tls-client-key", keyPath)
	}
	// PKCS #8 says so in the block's type, and OpenSSL's older format in a header.
	if key.Type == "ENCRYPTED PRIVATE KEY" || strings.Contains(key.Headers["Proc-Type"], "ENCRYPTED") {
		return nil, fmt.Errorf("the private key in %s is encrypted; decrypt it with: openssl pkey -in FILE -out client.key", keyPath)
	}
	certificate, err := tls.X509KeyPair([]byte(certText), []byte(keyText))
	if err != nil {
		return nil, fmt.Errorf("the key in %s cannot be used with the first certificate in %s: %w", keyPath, certPath, err)
	}
	return &certificate, nil
}

// findBlock returns the first PEM block whose type ends in suffix, or nil.
func findBlock(text, suffix string) *pem.Block {
	block, rest := pem.Decode([]byte(text))
	for block != nil && !strings.HasSuffix(block.Type, suffix) {
		block, rest = pem.Decode(rest)
	}
	return block
}
