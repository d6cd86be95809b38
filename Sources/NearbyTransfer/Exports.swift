@_exported public import NearbyFiles
@_exported public import NearbyInbox
@_exported public import NearbySource
