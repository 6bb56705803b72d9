package host

func groupID(string) (id int, known bool) { return 0, false }
