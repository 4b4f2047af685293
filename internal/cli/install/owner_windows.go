package install

// copyOwner has nothing to do: a new file inherits the rights of its folder.
func copyOwner(string, string) error { return nil }
