package proxy

// descriptorLimit is constant, as Windows allows a process millions of handles.
func descriptorLimit() int { return plentyOfDescriptors }
