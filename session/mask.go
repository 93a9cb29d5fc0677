package session

import "context"

// MaskLog has a browsing session's log mask, in every frame, all that has been learnt so far
// and the given values. It returns the marker of each of those.
func (s *Session) MaskLog(ctx context.Context, values ...string) (markers []string, err error) {
	for _, value := range values {
		s.redactor.Learn("custom", value)
	}
	log := s.Log()
	if err := log.Index(ctx); err != nil {
		return nil, err
	}
	if err := log.MaskThroughout(ctx, s.redactor); err != nil {
		return nil, err
	}
	for _, value := range values {
		markers = append(markers, s.redactor.Text(value))
	}
	return markers, nil
}
