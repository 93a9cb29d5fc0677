package session

// EndpointPath returns the path of an HTTP target's URL, with its escapes. It may hold
// a key, so it is for making requests; Description has what may be shown.
func (s *Session) EndpointPath() string {
	endpoint, err := s.spec.Endpoint()
	if err != nil {
		return ""
	}
	return endpoint.URL.EscapedPath()
}
