/// The version of the package: its libraries and its commands.
public let nearbyVersion: String = "2.0.0"
