import NearbySystem

/// What a link hands to its owner, in the order in which it came.
enum LinkArrival: Sendable {
  /// A frame about the greeting, the mesh or paths.
  case frame(Frame)
  case stream(StreamState)
  case message(MessageBody)
  case moved(LinkRoute)
  case ended(NearbyError)
}

/// What the protocol wants done. The link sends under its lock, and does the rest after it.
struct LinkEffects {
  var outgoing: [Frame] = []
  var arrivals: [LinkArrival] = []
  /// Readers whose streams have news.
  var wakeups: [Promise<Void>] = []
  /// Whether the tasks that wait on the link as a whole should look again.
  var hasNews: Bool = false
}
