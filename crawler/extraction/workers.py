"""Start the workers that the settings ask for."""

from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings

from ..errors import RunError
from ..resources import Resources
from .pool import LocalPool, Pool


def open_pool(settings: BaseSettings, resources: Resources) -> Pool:
    try:
        if settings["EXTRACTION_CLUSTER"]:
            from .cluster import ClusterPool

            pool = ClusterPool(settings)
        else:
            pool = LocalPool(settings, resources.scratch)
    except ModuleNotFoundError:
        cure = "Run `pip install '.[cluster]'` in the sitesheaf checkout."
        raise RunError(f"EXTRACTION_CLUSTER needs Dask. {cure}") from None
    except ValueError as error:
        raise UsageError(f"setting {error}") from None
    resources.callback(pool.close)
    return pool
