"""Spares every preview the work of aliases that cannot apply."""

import copy

import pulumi


def without_dated_aliases(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
    """Drops the aliases that only slow a preview down.

    azure-native aliases each type to all its old API versions, over a thousand in all. kubewright used none.
    """
    given = args.opts.aliases or ()
    kept = [alias for alias in given if not (isinstance(alias, pulumi.Alias) and "/v20" in str(alias.type_))]
    if len(kept) == len(given):
        return None
    options = copy.copy(args.opts)
    options.aliases = kept
    return pulumi.ResourceTransformationResult(args.props, options)
