package redact

import "maps"

// Known returns the kind of each credential that has been learnt, by its value, for another Redactor to Learn.
func (r *Redactor) Known() map[string]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.scan.known.kinds)
}
