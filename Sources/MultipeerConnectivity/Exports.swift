// Apple's module brings Foundation with it. The second line takes in the submodules of CMultipeerConnectivity.
@_exported public import Foundation
@_exported public import MultipeerConnectivity
