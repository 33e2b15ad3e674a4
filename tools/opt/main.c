/* tuff-opt: the driver, with no ops or passes added. */
#include "tuff/driver.h"

int main(int argc, char **argv)
{
    return tuff_opt_main(argc, argv, NULL, NULL);
}
