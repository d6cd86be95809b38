/// Every bound of the HTTP server.
enum HTTPServerLimits {
  /// Connections at once, each with a thread and `connectionBytes`. Further ones are closed unanswered.
  static let connections: Int = 128
  /// Connections from one address: a few browsers' worth, and too few to shut anyone else out.
  static let connectionsPerClient: Int = 24
  /// A connection's buffer. It bounds a request's head, and half of it is the largest piece of a body.
  static let connectionBytes: Int = 256 << 10
  /// The largest piece of a streamed response.
  static let responseBlockBytes: Int = 128 << 10
  /// A client that neither sends nor reads for this long is disconnected. A handler's time does not count.
  static let idleSeconds: UInt32 = 60
  /// How much of an unwanted body is read and dropped. Most clients read no answer before they have sent
  /// it all; one that has more than this left is disconnected.
  static let drainedBytes: UInt64 = 32 << 20
  /// A stored certificate and its key are some 3 kB; a larger file is something else.
  static let secretFileBytes: Int = 32 << 10
  /// After a failure to take a connection, such as a want of descriptors, which trying at once would not cure.
  static let acceptPause: Duration = .milliseconds(100)
  /// How long the last answers get to leave when the server stops.
  static let lastAnswerWait: Duration = .seconds(1)
}
