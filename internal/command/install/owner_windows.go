package install

// takeParentsOwner has nothing to do, since a new folder inherits its rights.
func takeParentsOwner(string) {}
