"""X behind one small interface, whatever its storage, and its centring and scaling."""
